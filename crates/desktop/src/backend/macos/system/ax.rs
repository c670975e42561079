//! An element of Accessibility, with owned values and errors in words.

use std::ptr::{self, NonNull};
use std::sync::Once;
use std::time::{Duration, Instant};

use objc2_application_services::{
    AXCopyMultipleAttributeOptions, AXError, AXUIElement, AXValue, AXValueType,
};
use objc2_core_foundation::{
    CFArray, CFBoolean, CFNumber, CFRetained, CFString, CFType, CGPoint, CGSize, Type,
};

use super::permission::Permission;
use crate::backend::macos::surfaces;
use crate::backend::shared::hung;
use crate::error::{Error, Result};
use crate::gate::Permit;
use crate::model::{Point, Rect};

const ANSWER_LIMIT: Duration = Duration::from_secs(5);

#[link(name = "ApplicationServices", kind = "framework")]
unsafe extern "C" {
    /// It is in no header, and is the only exact way from an element to the window server's id of its window.
    fn _AXUIElementGetWindow(element: &AXUIElement, window: &mut u32) -> AXError;
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Element(CFRetained<AXUIElement>);

// SAFETY: It is a token for an object in another process, which nothing here changes, and Core Foundation counts
// references atomically. Each call on it is a message to that process, which any thread may send.
unsafe impl Send for Element {}

/// An attribute's value, or none.
#[derive(Default)]
pub struct Value(Option<CFRetained<CFType>>);

impl Element {
    pub fn app(pid: u32) -> Self {
        static TIMEOUT: Once = Once::new();
        // SAFETY: The element is alive and the time is positive. On the system's element, it holds for every element.
        TIMEOUT.call_once(|| {
            _ = unsafe {
                Self::system()
                    .0
                    .set_messaging_timeout(ANSWER_LIMIT.as_secs_f32())
            }
        });
        // SAFETY: Any number may be given. Calls on the element fail if it is no app's.
        Self(unsafe { AXUIElement::new_application(pid as i32) })
    }

    pub fn system() -> Self {
        // SAFETY: It takes no arguments.
        Self(unsafe { AXUIElement::new_system_wide() })
    }

    pub fn pid(&self) -> Option<u32> {
        let mut pid = 0;
        // SAFETY: The pointer is to a local of the type that is written.
        (unsafe { self.0.pid(NonNull::from(&mut pid)) } == AXError::Success).then_some(pid as u32)
    }

    pub fn window_id(&self) -> Result<Option<u64>> {
        let mut id = 0;
        // SAFETY: The element is alive, and a `CGWindowID` has 32 bits.
        Ok(
            (ask(|| unsafe { _AXUIElementGetWindow(&self.0, &mut id) })? && id != 0)
                .then_some(id.into()),
        )
    }

    pub fn at(&self, point: Point) -> Result<Option<Self>> {
        // SAFETY: It is a Copy function, and writes an element.
        Ok(unsafe {
            copy(|out| {
                self.0
                    .copy_element_at_position(point.x as f32, point.y as f32, out)
            })
        }?
        .map(Self))
    }

    pub fn get(&self, name: &str) -> Result<Value> {
        // SAFETY: It is a Copy function, and writes an object of some type.
        unsafe { copy(|out| self.0.copy_attribute_value(&CFString::from_str(name), out)) }
            .map(Value)
    }

    /// In one message. What the element lacks comes as an error value, which no reader of a `Value` takes.
    pub fn get_each<const N: usize>(&self, names: [&str; N]) -> Result<[Value; N]> {
        let names = CFArray::from_retained_objects(&names.map(CFString::from_str));
        let options = AXCopyMultipleAttributeOptions::empty();
        // SAFETY: It is a Copy function, takes an array of strings, and writes an array.
        let values = unsafe {
            copy(|out| {
                self.0
                    .copy_multiple_attribute_values(names.as_opaque(), options, out)
            })
        }?;
        let mut values = items(values);
        Ok(std::array::from_fn(|_| values.next().unwrap_or_default()))
    }

    pub fn elements(&self, name: &str, most: usize) -> Result<Vec<Self>> {
        // SAFETY: It is a Copy function, and writes an array.
        let values = unsafe {
            copy(|out| {
                self.0
                    .copy_attribute_values(&CFString::from_str(name), 0, most as isize, out)
            })
        };
        Ok(items(values?).filter_map(Value::element).collect())
    }

    /// False if the attribute cannot be set.
    pub fn set(&self, permit: &Permit, name: &str, value: &CFType) -> Result<bool> {
        if !self.is_settable(name)? {
            return Ok(false);
        }
        // SAFETY: All three objects are alive. An app refuses a value of the wrong type.
        order(permit, || unsafe {
            self.0.set_attribute_value(&CFString::from_str(name), value)
        })
    }

    pub fn is_settable(&self, name: &str) -> Result<bool> {
        let mut is_settable = 0;
        // SAFETY: The pointer is to a local of the type that is written.
        ask(|| unsafe {
            self.0
                .is_attribute_settable(&CFString::from_str(name), NonNull::from(&mut is_settable))
        })?;
        Ok(is_settable != 0)
    }

    /// Asks an app that builds its tree on demand to do so. It changes nothing that the user sees.
    pub fn wake(&self) -> Result<bool> {
        let name = CFString::from_str("AXManualAccessibility");
        // SAFETY: All three objects are alive.
        ask(|| unsafe { self.0.set_attribute_value(&name, CFBoolean::new(true)) })
    }

    /// False if the element has no such action.
    pub fn act(&self, permit: &Permit, action: &str) -> Result<bool> {
        // SAFETY: It is a Copy function, and writes an array.
        let mut actions = items(unsafe { copy(|out| self.0.copy_action_names(out)) }?);
        if !actions.any(|offered| offered.text() == action) {
            return Ok(false);
        }
        // SAFETY: Both objects are alive.
        order(permit, || unsafe {
            self.0.perform_action(&CFString::from_str(action))
        })
    }

    /// For the focus to go back to where it was, which no permit covers.
    pub fn return_to_front(&self) {
        // SAFETY: All three objects are alive.
        unsafe {
            self.0
                .set_attribute_value(&CFString::from_str("AXFrontmost"), CFBoolean::new(true))
        };
    }
}

/// False if the element has no answer. An app that does not take part fails as one that hangs does, but at once.
fn ask(call: impl FnOnce() -> AXError) -> Result<bool> {
    let start = Instant::now();
    match call() {
        AXError::APIDisabled if !Permission::Accessibility.is_given() => {
            Err(Error::Failed(Permission::Accessibility.advice()))
        }
        AXError::CannotComplete if start.elapsed() > ANSWER_LIMIT / 2 => Err(hung()),
        error => Ok(error == AXError::Success),
    }
}

/// An order that opens a dialog may get no answer though it was carried out, so it counts as done.
fn order(permit: &Permit, call: impl FnOnce() -> AXError) -> Result<bool> {
    permit.check_control()?;
    Ok(matches!(call(), AXError::Success | AXError::CannotComplete))
}

/// # Safety
/// On success, `call` must write null or a reference that the caller then owns.
unsafe fn copy<T: Type>(
    call: impl FnOnce(NonNull<*const T>) -> AXError,
) -> Result<Option<CFRetained<T>>> {
    let mut out = ptr::null();
    let is_written = ask(|| call(NonNull::from(&mut out)))?;
    // SAFETY: The caller has promised that the reference is ours.
    Ok(NonNull::new(out.cast_mut())
        .filter(|_| is_written)
        .map(|out| unsafe { CFRetained::from_raw(out) }))
}

fn items(array: Option<CFRetained<CFArray>>) -> impl Iterator<Item = Value> {
    // SAFETY: Accessibility's arrays hold only objects of Core Foundation.
    let array = array.map(|array| unsafe { CFRetained::cast_unchecked::<CFArray<CFType>>(array) });
    array
        .map(|array| array.to_vec())
        .into_iter()
        .flatten()
        .map(|item| Value(Some(item)))
}

impl Value {
    pub fn element(self) -> Option<Element> {
        self.0?.downcast().ok().map(Element)
    }

    pub fn string(&self) -> Option<String> {
        self.0
            .as_ref()?
            .downcast_ref::<CFString>()
            .map(ToString::to_string)
    }

    pub fn text(&self) -> String {
        self.string().unwrap_or_default()
    }

    pub fn number(&self) -> Option<f64> {
        self.0.as_ref()?.downcast_ref::<CFNumber>()?.as_f64()
    }

    pub fn flag(&self) -> Option<bool> {
        let flag = self
            .0
            .as_ref()?
            .downcast_ref::<CFBoolean>()
            .map(CFBoolean::as_bool);
        flag.or_else(|| self.number().map(|number| number != 0.0))
    }
}

pub fn rect(position: &Value, size: &Value) -> Option<Rect> {
    let (mut origin, mut extent) = (CGPoint::ZERO, CGSize::ZERO);
    let (position, size) = (
        position.0.as_ref()?.downcast_ref::<AXValue>()?,
        size.0.as_ref()?.downcast_ref::<AXValue>()?,
    );
    // SAFETY: Each pointer is to the structure that its type names. A value of another type writes nothing.
    let is_read = unsafe {
        position.value(AXValueType::CGPoint, NonNull::from(&mut origin).cast())
            && size.value(AXValueType::CGSize, NonNull::from(&mut extent).cast())
    };
    is_read.then(|| surfaces::rect(origin.x, origin.y, extent.width, extent.height))
}

pub fn point_value(mut point: CGPoint) -> Option<CFRetained<AXValue>> {
    // SAFETY: The pointer is to the structure that the type names, and it is copied.
    unsafe { AXValue::new(AXValueType::CGPoint, NonNull::from(&mut point).cast()) }
}

pub fn size_value(mut size: CGSize) -> Option<CFRetained<AXValue>> {
    // SAFETY: The pointer is to the structure that the type names, and it is copied.
    unsafe { AXValue::new(AXValueType::CGSize, NonNull::from(&mut size).cast()) }
}
